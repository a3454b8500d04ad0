-- The lines of a `::: diff` block in a fixed-width font, coloured by their first character.

local LATEX = FORMAT == "latex"
local COLOURS = { ["+"] = "14603A", ["-"] = "94301A", ["@"] = "556070" }

local function coloured(line)
  local colour = COLOURS[pandoc.utils.stringify(line):sub(1, 1)] or "000000"
  local opening = LATEX and "{\\color[HTML]{%s}" or '#text(fill: rgb("#%s"))['
  line:insert(1, pandoc.RawInline(FORMAT, opening:format(colour)))
  line:insert(pandoc.RawInline(FORMAT, LATEX and "}" or "];"))
  return pandoc.Para(line)
end

function Div(block)
  if not block.classes:includes("diff") then return nil end
  local opening = LATEX and "\\begingroup\\smallskip\\ttfamily\\fontsize{6.6}{7.8}\\selectfont\\raggedright"
    or '#block(spacing: 0.9em)[#set text(font: "DejaVu Sans Mono", size: 5.7pt)\n'
      .. "#set par(justify: false, first-line-indent: 0pt)"
  local blocks = pandoc.Blocks({ pandoc.RawBlock(FORMAT, opening) })
  blocks:extend(block.content[1].content:map(coloured))
  blocks:insert(pandoc.RawBlock(FORMAT, LATEX and "\\endgroup\\smallskip" or "]"))
  return blocks
end
