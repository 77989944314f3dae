"""The footer and the help page, both drawn from the table of keys."""

from rich.text import Text

from wavescope.tui.keys import FOOTER_ORDER, GROUPS, Key
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import ACCENT, ALERT, STRONG, Drawn, fit, wrap

KEY_COLUMN = 13
TASKS = (
    ("down", "See why a kernel is slow: its cause and what to change are below it"),
    ("findings", "Find what to fix first, over the whole run"),
    ("find", "Filter kernels (cause = spills); in the tree, search (tensor core)"),
    ("baseline", "Check a fix: compare with this kernel, or open with --baseline OLD"),
    ("code", "Go down to the instruction and the source line"),
    ("occupancy", "See what limits occupancy, and try fewer registers"),
    ("run", "See a trace's idle time and communication; {timeline} is its timeline"),
    ("dispatches", "List its calls, with warm-up and outliers"),
    ("plan", "Plan the run that collects what is missing"),
    ("export", "Export what is on screen"),
)
MARKS = (
    ("!", "has a warning"),
    ("◀", "is where the cause lies"),
    ("~", "is an estimate"),
    ("?", "is only likely, or in doubt"),
    ("–", "is unknown; the detail says why"),
    ("45/52", "metrics were collected"),
)


def footer(keys: list[Key], view: str, width: int, labels: dict[str, str] | None = None) -> Text:
    """With `labels`, it offers those keys in place of the usual ones."""
    by_id = {key.id: key for key in keys if key.keys}
    own = [key for key in by_id.values() if key.label and view and key.view == view]
    if view == "run":
        own = [by_id[name]._replace(label=name) for name in ("timeline", "groups") if name in by_id]
    elif view and "back" in by_id:
        own.append(by_id["back"]._replace(label="back"))
    wanted = [*own, *(by_id[name] for name in FOOTER_ORDER if name in by_id)]
    if labels:
        wanted = [by_id[name]._replace(label=label) for name, label in labels.items() if name in by_id]
    always = [by_id[name] for name in ("help", "quit") if name in by_id]

    def draw(shown: list[Key]) -> Text:
        parts = (Text.assemble((key.first, f"{STRONG} {ACCENT}"), f" {key.label}") for key in shown)
        return Text.assemble(" ", Text("  ").join(parts))

    while wanted and draw([*wanted, *always]).cell_len > width:
        wanted.pop()
    return draw([*wanted, *always])


def help_page(keys: list[Key], width: int) -> Drawn:
    first = {key.id: key.first for key in keys if key.keys}
    rows = [Text("To do this, press", STRONG)]
    for name, task in (each for each in TASKS if each[0] in first):
        lines = wrap(hint(task) or task.partition(";")[0], width, indent=f" {first[name]:<4}")
        lines[0].stylize(f"{STRONG} {ACCENT}", 0, len(first[name]) + 1)
        rows += lines
    marks = [
        Text.assemble((f" {mark:<{6 if n % 2 else 4}}", ALERT), words)
        for n, (mark, words) in enumerate(MARKS)
    ]
    if width >= 72:
        marks = [
            Text.assemble(fit(left, 38), right) for left, right in zip(marks[::2], marks[1::2], strict=True)
        ]
    moving = hint(
        "{open} goes a step down, {back} back, {next-pane} to the next pane. {help} lists every key."
    )
    rows += [Text(), Text("Marks", STRONG), *marks, Text(), *wrap(moving, width)]
    return Drawn("Help", rows, note=hint("{back} closes"))


def keys_page(keys: list[Key], width: int) -> Drawn:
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
    return Drawn("Every key", rows, note=hint("{back} closes"))
