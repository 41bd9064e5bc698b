-- Edits the project of lsp.test.mjs without saving, as someone at the keyboard would.

local function main()
  local has_exited = false
  local id = vim.lsp.start_client({
    cmd = { vim.env.NPCC, "lsp" },
    root_dir = vim.fn.getcwd(),
    flags = { debounce_text_changes = 0 },
    on_exit = function(code) has_exited = code == 0 end,
  })
  local client = vim.lsp.get_client_by_id(id)

  local function buffer(name) return vim.uri_to_bufnr(vim.uri_from_fname(vim.fn.getcwd() .. "/" .. name)) end
  local function text(name) return table.concat(vim.api.nvim_buf_get_lines(buffer(name), 0, -1, true), "\n") end
  local function open(name)
    vim.cmd("hide buffer " .. buffer(name))
    vim.lsp.buf_attach_client(buffer(name), id)
  end
  local function replace(name, old, new)
    local edited = text(name):gsub(vim.pesc(old), function() return new end)
    vim.api.nvim_buf_set_lines(buffer(name), 0, -1, true, vim.split(edited, "\n"))
  end
  -- Waits until a file has exactly these codes.
  local function has(name, ...)
    local wanted = { ... }
    local function codes() return vim.tbl_map(function(it) return it.code end, vim.diagnostic.get(buffer(name))) end
    assert(
      vim.wait(60000, function() return vim.deep_equal(codes(), wanted) end, 10),
      name .. " should have " .. vim.inspect(wanted) .. ", and has " .. vim.inspect(codes())
    )
    return vim.diagnostic.get(buffer(name))[1]
  end
  local function ask(name, method, diagnostic)
    vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
    local params = method == "hover" and vim.lsp.util.make_position_params(0, "utf-16")
      or vim.tbl_extend("keep", vim.lsp.util.make_range_params(0, "utf-16"), { context = { diagnostics = {} } })
    return client.request_sync("textDocument/" .. method, params, 60000, buffer(name)).result
  end
  local function fixes(old, mistake, code, fixed)
    replace("guard.ts", old, mistake)
    local action = ask("guard.ts", "codeAction", has("guard.ts", code))[1]
    vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
    assert(text("guard.ts"):find(fixed, 1, true), text("guard.ts"))
    has("guard.ts")
  end

  has("broken.ts", "unknown-key")
  open("guard.ts")

  -- The emoji before these is two UTF-16 units and four bytes.
  fixes("fact.alarmed", "fact.alramed", "unknown-fact", '"🔥").when(fact.alarmed)')
  fixes("fact.alarmed", "fact.alarmed && fact.health.gt(9)", "js-operator", "when(fact.alarmed.and(fact.health.gt(9)))")
  fixes('"./helper"', '"./helpr"', "import", 'from "./helper"')

  replace("guard.ts", ".gt(9)", ".above(9)")
  assert(ask("guard.ts", "hover", has("guard.ts", "unknown-method")).contents.value:find("For example"))
  replace("guard.ts", ".above(9)", ".gt(9)")
  has("guard.ts")

  -- A helper's mistake is shown for each type that imports it, open or not, and goes when its edits are dropped.
  open("helper.ts")
  replace("helper.ts", "hurt", "wounded")
  has("guard.ts", "import")
  has("closed.ts", "import")
  vim.cmd("bdelete! " .. buffer("helper.ts"))
  has("closed.ts")
  has("webapp.ts")

  -- This is stuck inside one built-in call, where nothing in the process can stop it.
  open("guard.ts")
  local endless = "new Array(2 ** 32 - 1).lastIndexOf.call({ length: 2 ** 53 - 1 }, 1)\nexport default"
  local function threads() return #vim.fn.readdir("/proc/" .. client.rpc.pid .. "/task") end
  local before = threads()
  for _ = 1, 5 do
    replace("guard.ts", "export default", endless)
    vim.wait(300)
    replace("guard.ts", endless, "export default")
  end
  replace("guard.ts", "export default", endless)
  open("broken.ts")
  replace("broken.ts", "rulse", "rules")
  has("broken.ts")
  has("guard.ts", "endless-module")
  replace("guard.ts", endless, "export default")
  has("guard.ts")
  assert(vim.wait(60000, function() return threads() <= before end), "the server has leaked threads")

  client.stop()
  assert(vim.wait(60000, function() return has_exited end), "the server did not end cleanly")
end

local ok, failure = xpcall(main, debug.traceback)
if not ok then io.stderr:write(failure, "\n") end
vim.cmd(ok and "qall!" or "cquit!")
