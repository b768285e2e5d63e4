-- Programs that the profile has not seen. Each prints its result.
local programs = {}

function programs.queens()
  local size, columns = 9, {}
  local function is_free(row, column)
    for other = 1, row - 1 do
      local taken = columns[other]
      if taken == column or math.abs(taken - column) == row - other then return false end
    end
    return true
  end
  local function place(row)
    if row > size then return 1 end
    local found = 0
    for column = 1, size do
      if is_free(row, column) then
        columns[row] = column
        found = found + place(row + 1)
      end
    end
    return found
  end
  return place(1)
end

function programs.trees()
  local function grow(depth) return depth == 0 and {} or {grow(depth - 1), grow(depth - 1)} end
  local function count(tree) return tree[1] and 1 + count(tree[1]) + count(tree[2]) or 1 end
  local nodes = 0
  for _ = 1, 40 do nodes = nodes + count(grow(12)) end
  return nodes
end

function programs.mandelbrot()
  local inside = 0
  for row = 0, 299 do
    for column = 0, 299 do
      local re, im, steps = 0.0, 0.0, 0
      while steps < 80 and re * re + im * im <= 4.0 do
        re, im = re * re - im * im + column / 150 - 1.5, 2 * re * im + row / 150 - 1
        steps = steps + 1
      end
      if steps == 80 then inside = inside + 1 end
    end
  end
  return inside
end

function programs.distance()
  local a, b, above = ("kitten"):rep(130), ("sitting"):rep(110), {}
  for j = 0, #b do above[j] = j end
  for i = 1, #a do
    local row = {[0] = i}
    for j = 1, #b do
      local cost = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + cost)
    end
    above = row
  end
  return above[#b]
end

function programs.records()
  local lines, records = {}, {}
  for i = 1, 30000 do lines[#lines + 1] = "id=" .. i .. ";score=" .. i * 31 % 997 end
  for _, line in ipairs(lines) do
    local id, score = line:match("id=(%d+);score=(%d+)")
    records[#records + 1] = {id = tonumber(id), score = tonumber(score)}
  end
  table.sort(records, function(a, b) return a.score * 1e5 + a.id < b.score * 1e5 + b.id end)
  return records[1].id
end

for _, name in ipairs(#arg > 0 and arg or {"queens", "trees", "mandelbrot", "distance", "records"}) do
  print(name, programs[name]())
end
