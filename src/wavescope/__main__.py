from wavescope.tui.cli import main

main()
