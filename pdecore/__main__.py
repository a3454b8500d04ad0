import sys

from pdecore.cli import main

sys.exit(main())
