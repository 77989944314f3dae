"""The footer and the help page, both drawn from the table of keys."""

from rich.text import Text

from wavescope.tui.explorer.keys import FOOTER_ORDER, GROUPS, Key
from wavescope.tui.render.layout import ACCENT, FAINT, STRONG, Page, fit, wrap

KEY_COLUMN = 13
LEGEND = (
    "– is unknown, and the detail says why. ? marks a value in doubt. 45/52 counts the metrics of a branch "
    "that this profile has. A bar is the share of the peak."
)


def footer(keys: list[Key], view: str, width: int) -> Text:
    by_id = {key.id: key for key in keys if key.keys}
    own = [key for key in by_id.values() if key.label and view and key.view == view]
    if view and "back" in by_id:
        own.append(by_id["back"]._replace(label="back"))
    wanted = [*own, *(by_id[name] for name in FOOTER_ORDER if name in by_id)]
    always = [by_id[name] for name in ("help", "quit") if name in by_id]

    def drawn(shown: list[Key]) -> Text:
        parts = (
            Text.assemble((key.shown.split()[0], f"{STRONG} {ACCENT}"), f" {key.label}") for key in shown
        )
        return Text.assemble(" ", Text("  ").join(parts))

    while wanted and drawn([*wanted, *always]).cell_len > width:
        wanted.pop()
    return drawn([*wanted, *always])


def help_page(keys: list[Key], width: int) -> Page:
    by_id = {key.id: key for key in keys}
    columns = max(width // 64, 1)
    column_width = width // columns
    groups = []
    for title, group in GROUPS.items():
        lines = [Text(title, STRONG)]
        for key in (by_id[declared.id] for declared in group):
            rows = wrap(key.help, column_width - 1, indent=f" {key.shown:<{KEY_COLUMN - 1}} ")
            rows[0].stylize(ACCENT, 0, max(KEY_COLUMN, len(key.shown) + 1))
            lines += rows
        groups.append([*lines, Text()])
    stacks: list[list[Text]] = [[] for _ in range(columns)]
    for lines in groups:
        min(stacks, key=len).extend(lines)
    rows = [
        Text().join(fit(stack[y] if y < len(stack) else "", column_width) for stack in stacks)
        for y in range(max(map(len, stacks)))
    ]
    return Page("Help", [*rows, *wrap(LEGEND, width, FAINT)], note="Esc closes")
