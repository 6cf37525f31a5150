from demoner.cli import main

raise SystemExit(main())
