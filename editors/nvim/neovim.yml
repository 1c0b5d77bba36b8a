# For selene: the global that Neovim adds to Lua, and that `error` takes any value.
base: lua51
globals:
  vim:
    any: true
  error:
    args:
      - type: any
      - type: number
        required: false
