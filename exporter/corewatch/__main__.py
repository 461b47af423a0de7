from corewatch.cli import main

raise SystemExit(main())
