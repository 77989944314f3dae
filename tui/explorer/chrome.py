"""The footer and the help page, both drawn from the table of keys."""

from itertools import zip_longest

from rich.text import Text

from wavescope.tui.keys import GROUPS, Key
from wavescope.tui.render.hints import hint
from wavescope.tui.render.layout import ACCENT, ALERT, STRONG, Drawn, fit, wrap

KEY_COLUMN = 13
TASKS = (
    ("open", "See why a kernel is slow, and what to change"),
    ("findings", "Find what to fix first, over the whole run"),
    ("find", "Filter kernels (cause = spills); in the tree, search (tensor core)"),
    ("baseline", "Check a fix: compare with this kernel, or open with --baseline OLD"),
    ("code", "Go down to the instruction and the source line"),
    ("occupancy", "See what limits occupancy, and try fewer registers"),
    ("run", "See a trace's idle time and communication; {timeline} is its timeline"),
    ("dispatches", "List its calls, with warm-up and outliers"),
    ("plan", "Get the script that records what is missing"),
    ("copy", "Copy a brief of the kernel, for a colleague or a coding agent"),
    ("export", "Export what is on screen"),
)
MARKS = (
    ("!", "has a warning"),
    ("◀", "is where the cause lies"),
    ("~", "is an estimate"),
    ("≥", "is only a lower limit"),
    ("?", "is only likely, or in doubt"),
    ("–", "is unknown; the detail says why"),
    ("45/52", "metrics were collected"),
)


def footer(keys: list[Key], hints: dict[str, str], width: int) -> Text:
    """`hints` has a word for each key id, or for several between spaces. The last give way first."""
    first = {key.id: key.first for key in keys if key.keys}

    def part(ids: str, label: str) -> Text:
        names = " ".join(first[name] for name in ids.split() if name in first)
        return Text.assemble("  ", (names, f"{STRONG} {ACCENT}"), f" {label}") if names and label else Text()

    wanted = [part(ids, label) for ids, label in hints.items()]
    # Where Esc leads back, its room is better spent on the keys of that place.
    always = [part("help", "help"), part("quit", "" if hints.get("back") else "quit")]
    while wanted and sum(each.cell_len for each in (*wanted, *always)) > width:
        wanted.pop()
    return Text().join([*wanted, *always])[1:]


def help_page(keys: list[Key], width: int) -> Drawn:
    first = {key.id: key.first for key in keys if key.keys}
    rows = [Text("To do this, press", STRONG)]
    for name, task in (each for each in TASKS if each[0] in first):
        lines = wrap(hint(task) or task.partition(";")[0], width, indent=f" {first[name]:<6}")
        lines[0].stylize(f"{STRONG} {ACCENT}", 0, len(first[name]) + 1)
        rows += lines
    marks = [
        Text.assemble((f" {mark:<{5 if n % 2 else 3}} ", ALERT), words)
        for n, (mark, words) in enumerate(MARKS)
    ]
    if width >= 72:
        marks = [
            Text.assemble(fit(left, 38), right)
            for left, right in zip_longest(marks[::2], marks[1::2], fillvalue=Text())
        ]
    moving = hint("{open} goes down, {back} back, {next-tab} to the next tab. {help} lists every key.")
    rows = [*wrap(moving, width), Text(), *rows, Text(), Text("Marks", STRONG), *marks]
    return Drawn("Help", rows, note=hint("{back} closes"))


def keys_page(keys: list[Key], width: int) -> Drawn:
    by_id = {key.id: key for key in keys if key.keys}
    columns = max(width // 64, 1)
    column_width = width // columns
    groups = []
    for title, group in GROUPS.items():
        lines = [Text(title, STRONG)]
        for key in (by_id[declared.id] for declared in group if declared.id in by_id):
            rows = wrap(key.help, column_width - 1, indent=f" {key.shown:<{KEY_COLUMN - 1}} ")
            rows[0].stylize(ACCENT, 0, max(KEY_COLUMN, len(key.shown) + 1))
            lines += rows
        groups += [[*lines, Text()]] if lines[1:] else []
    stacks: list[list[Text]] = [[] for _ in range(columns)]
    for lines in groups:
        min(stacks, key=len).extend(lines)
    rows = [
        Text().join(fit(stack[y] if y < len(stack) else "", column_width) for stack in stacks)
        for y in range(max(map(len, stacks)))
    ]
    return Drawn("Every key", rows, note=hint("{back} closes"))
