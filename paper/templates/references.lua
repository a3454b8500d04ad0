-- Turns @fig:name, @tbl:name and @sec:name into numbered links. An unknown label is an error.

local KINDS = { fig = "Figure", tbl = "Table", sec = "Section" }

function Pandoc(document)
  local labels, in_appendix = {}, false
  local function note(element)
    labels[element.identifier] = KINDS[element.identifier:match("^(%a+):")]
  end
  document:walk({
    Figure = note,
    Table = note,
    Header = function(header)
      note(header)
      in_appendix = in_appendix or header.classes:includes("appendix")
      if in_appendix then labels[header.identifier] = "Appendix" end
    end,
  })

  return document:walk({
    Cite = function(cite)
      local label = cite.citations[1].id
      if not KINDS[label:match("^(%a+):")] then return nil end
      local kind = labels[label] or error("nothing has the label " .. label, 0)
      if FORMAT == "latex" then
        return pandoc.RawInline("latex", ("%s~\\ref{%s}"):format(kind, label))
      end
      return pandoc.RawInline("typst", ("#ref(<%s>, supplement: [%s]);"):format(label, kind))
    end,
  })
end
