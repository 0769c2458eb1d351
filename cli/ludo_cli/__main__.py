import sys

from ludo_cli.main import main

sys.exit(main())
