base: lua51
globals:
  vim:
    any: true
  # As Lua has them. selene's own descriptions are narrower.
  assert:
    args:
      - type: any
      - type: any
        required: false
  error:
    args:
      - type: any
      - type: number
        required: false
