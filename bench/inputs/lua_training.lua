-- What the profile of Lua is taken from: calls, numbers, tables, strings and garbage.
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
local sum = fib(28)

local composite = {}
for i = 1, 300000 do composite[i] = false end
for i = 2, #composite do
  if not composite[i] then
    for j = i * 2, #composite, i do composite[j] = true end
  end
end

local x = 0.5
for i = 1, 400000 do
  x = math.sqrt(x * x + i / 7.0) - x * 0.25
  if x > 100.0 or i % 3 == 0 then sum = sum + math.floor(x) // 2 end
  sum = (sum ~ (i << 3) | (i >> 2)) & 0xffffff
end

-- The interpreter has a path of its own for each operator and each kind of operand.
local lines = {"local i, x, y, r = ... for n = 1, 40000 do"}
for operator in ("+ - * / < <= =="):gmatch("%S+") do
  for left, right in ("i,n x,y i,2 x,2 i,1.5 x,1.5"):gmatch("(%w),(%S+)") do
    lines[#lines + 1] = ("r = %s %s %s"):format(left, operator, right)
  end
end
lines[#lines + 1] = "r = math.min(math.abs(i - n), n, i) + ('text'):byte(2) end"
load(table.concat(lines, "\n"))(3, 0.5, 2.5)

local function chain(length) return length == 0 and {} or {chain(length - 1), length} end
local kept = {}
for i = 1, 4000 do kept[i % 500 + 1] = chain(50) end
local jobs = {}
for i = 1, 8000 do jobs[#jobs + 1] = {due = i * 7919 % 1009 + 0.5, name = tostring(i)} end
table.sort(jobs, function(a, b) return a.due < b.due end)

local Account = {}
Account.__index = Account
function Account.new(name) return setmetatable({name = name, balance = 0, log = {}}, Account) end
function Account:add(amount)
  self.balance = self.balance + amount
  table.insert(self.log, amount)
end
for i = 1, 60000 do
  local account = Account.new("user" .. i % 1000)
  account:add(i)
  account:add(-1)
  local function total(...) return account.balance + select("#", ...) end
  sum = sum + total(table.unpack(account.log)) + table.remove(account.log)
end

local words = {}
for i = 1, 40000 do words[i] = string.format("%s%d", ("ab"):rep(i % 4), i * 7919 % 10007) end
table.sort(words)
local text, seen = table.concat(words, " "), {}
for word in text:gmatch("%w+") do seen[word] = (seen[word] or 0) + 1 end
for word, count in pairs(seen) do sum = sum + count + #word:upper():sub(2) + word:byte(1) end
for _, word in ipairs(words) do
  if word:find("ba", 1, true) and word ~= "ab" then sum = sum + #word:gsub("%d", "x") end
end

local counter = coroutine.wrap(function() for i = 1, 50000 do coroutine.yield(i) end end)
while sum > 0 do
  local _, value = pcall(counter)
  if value == 50000 then break end
end
print(sum)
