$-- A pandoc template: the page of article.tex, in the fonts that the typst wheel carries.
#let accent = rgb("#1F4E79")

#set document(title: [$title$], date: none)
#set page(paper: "us-letter", margin: (x: 0.8in, top: 0.9in, bottom: 1in), columns: 2, numbering: "1")
#set columns(gutter: 0.3in)
#set text(font: "New Computer Modern", size: 10pt, lang: "en")
#set par(justify: true, leading: 0.52em, spacing: 0.52em, first-line-indent: 1em)
#set list(spacing: 0.7em, indent: 0.6em)
#set heading(numbering: "1.1")
#show heading: set par(justify: false)
#show heading.where(level: 1): set text(size: 12pt, fill: accent)
#show heading.where(level: 1): set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 2): set text(size: 10pt)
#show heading.where(level: 2): set block(above: 1.5em, below: 0.8em)
#show list: set block(spacing: 0.9em)
#show math.equation.where(block: true): set block(spacing: 1em)
#show math.equation.where(block: false): box
#show link: set text(fill: accent)
#show <refs>: set text(size: 9pt)
#show <refs>: set par(justify: false)
#show <refs>: set block(spacing: 0.9em)

#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(width: 100%, align(left, text(size: 9pt, {
  if it.numbering != none { strong[#it.supplement #context it.counter.display(it.numbering). ] }
  it.body
})))

#let appendix(body) = {
  counter(heading).update(0)
  set heading(numbering: "A.1")
  body
}

#let wide(body) = place(auto, float: true, scope: "parent", body)

// A float within a column is drawn over its neighbours when wide floats leave it too little room.
// A block of a stated height moves on to a column where it fits.
#let narrow(body) = context block(
  width: 100%,
  height: measure(body, width: 3.3in).height,
  breakable: false,
  spacing: 1.4em,
  body,
)

#let fit-image(path) = layout(room => {
  let picture = image(path, width: room.width)
  if measure(picture).height > 7.2in { image(path, height: 7.2in) } else { picture }
})

// `kinds` has a letter for each column: l, c, r, or X for one that wraps.
#let ruled-table(kinds, head, ..rows) = {
  set text(size: 8pt)
  set par(justify: false)
  let letters = kinds.clusters()
  table(
    columns: letters.map(kind => if kind == "X" { 1fr } else { auto }),
    column-gutter: if "X" in letters { 6pt } else { 1fr },
    align: letters.map(kind => (l: left, X: left, c: center, r: right).at(kind)),
    inset: (x: 0pt, y: 3.4pt),
    stroke: none,
    table.hline(stroke: 0.8pt),
    table.header(..head),
    table.hline(stroke: 0.5pt),
    ..rows.pos().flatten(),
    table.hline(stroke: 0.8pt),
  )
}

#place(top + center, float: true, scope: "parent", clearance: 22pt, {
  set par(justify: false, first-line-indent: 0pt)
  block(text(size: 17pt, weight: "bold")[$title$])
$if(subtitle)$
  block(above: 12pt, text(size: 12pt)[$subtitle$])
$endif$
$if(abstract)$
  block(above: 18pt, width: 5.9in, inset: (y: 8pt), stroke: (y: 0.4pt), align(left, {
    set text(size: 9pt)
    set par(justify: true)
    [#text(fill: accent, weight: "bold")[Abstract.] $abstract$]
  }))
$endif$
})

$body$
