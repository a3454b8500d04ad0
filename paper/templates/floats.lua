-- Figures and tables as floats of a two-column page; pandoc's own longtable cannot be one.
-- The class .wide spans both columns, and a heading with .appendix starts the appendix.
-- A table whose rows are tall says how many fit a float, as in {rows=15}.
-- The block `::: abstract` moves under the title.

local LATEX = FORMAT == "latex"
local ROWS_A_FLOAT = 40 -- A float cannot break across pages, so a longer table is continued.
local LONG_WORD, LONG_STRETCH = 18, 12
local LONG_CELL = { narrow = 18, wide = 20 } -- A left-aligned column with a longer cell wraps.

local function raw(code) return pandoc.RawBlock(FORMAT, code) end

local function write(blocks)
  local format = LATEX and "latex" or "typst-citations"
  return (pandoc.write(pandoc.Pandoc(blocks), format, { wrap_text = "none" }):gsub("%s+$", ""))
end

-- A long name may break after a sign, or within a long stretch without one.
local function breakable(word)
  -- The chance of a break also keeps TeX from joining two commas into a quotation mark.
  if utf8.len(word.text) <= LONG_WORD and not word.text:find(",,") then return nil end
  local chance = pandoc.RawInline(FORMAT, LATEX and "\\linebreak[0]" or "#box();")
  local pieces, stretch = pandoc.Inlines({}), ""
  for _, code in utf8.codes(word.text) do
    local letter = utf8.char(code)
    local after_sign = stretch:find("[/_.,:=%]-]$") and letter:find("[%w%[]")
    if after_sign or stretch:sub(-1) .. letter == ",," or #stretch >= LONG_STRETCH then
      pieces:extend({ pandoc.Str(stretch), chance })
      stretch = ""
    end
    stretch = stretch .. letter
  end
  pieces:insert(pandoc.Str(stretch))
  if not LATEX then
    pieces:insert(1, pandoc.RawInline(FORMAT, "#text(hyphenate: false)["))
    pieces:insert(pandoc.RawInline(FORMAT, "];"))
  end
  return pieces
end

local function float(kind, wide, body, caption, label)
  if LATEX then
    local name = kind .. (wide and "*" or "")
    local title = ("\\caption{%s}%s"):format(caption, label and "\\label{" .. label .. "}" or "")
    if not label then title = "\\ContinuedFloat" .. title end
    local content = kind == "table" and title .. "\n" .. body or body .. "\n" .. title
    return raw(("\\begin{%s}[!tbp]\n\\centering\n%s\n\\end{%s}"):format(name, content, name))
  end
  local ending = label and (") <%s>"):format(label) or ", numbering: none)"
  return raw(("#%s[#figure(%s, caption: [%s]%s]"):format(wide and "wide" or "narrow", body, caption, ending))
end

local function figure(element)
  local image
  element:walk({ Image = function(found) image = found end })
  local body = LATEX and "\\fitgraphics{%s}" or 'fit-image("%s")'
  local wide = image.classes:includes("wide")
  return float("figure", wide, body:format(image.src), write(element.caption.long), element.identifier)
end

local function column_kinds(element, rows, wide)
  local kinds = pandoc.List()
  for index, spec in ipairs(element.colspecs) do
    local kind = ({ AlignRight = "r", AlignCenter = "c" })[spec[1]] or "l"
    for _, row in ipairs(rows) do
      local length = utf8.len(pandoc.utils.stringify(row.cells[index].contents))
      if kind == "l" and length > LONG_CELL[wide and "wide" or "narrow"] then kind = "X" end
    end
    kinds:insert(kind)
  end
  return kinds
end

local function latex_table(kinds, head, rows)
  -- \relax keeps a row that starts with [ or * from being read as an option of the line above.
  local function line(cells) return "\\relax " .. table.concat(cells, " & ") .. " \\\\\n" end
  local name = kinds:includes("X") and "tabularx" or "tabular*"
  local spread = kinds:includes("X") and "" or "\\extracolsep{\\fill}"
  return ("\\footnotesize\n\\begin{%s}{\\linewidth}{@{%s}%s@{}}\n\\toprule\n%s\\midrule\n%s\\bottomrule\n\\end{%s}"):format(
    name, spread, table.concat(kinds), line(head), table.concat(rows:map(line)), name)
end

local function typst_table(kinds, head, rows)
  local function line(cells) return "  ([" .. table.concat(cells, "], [") .. "],),\n" end
  return ('ruled-table("%s",\n%s%s)'):format(table.concat(kinds), line(head), table.concat(rows:map(line)))
end

local function tabular(element)
  local function cells(row) return row.cells:map(function(cell) return write(cell.contents) end) end
  local wide, rows = element.classes:includes("wide"), element.bodies[1].body
  local kinds, head = column_kinds(element, rows, wide), cells(element.head.rows[1])
  local floats = pandoc.Blocks({})
  local most = tonumber(element.attributes.rows) or ROWS_A_FLOAT
  for first = 1, #rows, most do
    local part = pandoc.List({ table.unpack(rows, first, math.min(first + most - 1, #rows)) })
    local body = (LATEX and latex_table or typst_table)(kinds, head, part:map(cells))
    local caption = first == 1 and write(element.caption.long) or "Continued."
    floats:insert(float("table", wide, body, caption, first == 1 and element.identifier or nil))
  end
  return floats
end

local function heading(header)
  if header.classes:includes("appendix") then
    return { raw(LATEX and "\\appendix" or "#show: appendix"), header }
  end
end

local function lift_abstract(document)
  local abstract, position = document.blocks:find_if(function(block)
    return block.t == "Div" and block.classes:includes("abstract")
  end)
  if abstract then document.meta.abstract = document.blocks:remove(position).content end
  return document
end

return {
  { Str = breakable },
  { Figure = figure, Table = tabular, Header = heading, Pandoc = lift_abstract },
}
