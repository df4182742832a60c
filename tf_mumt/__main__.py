from tf_mumt.cli.main import main

raise SystemExit(main())
