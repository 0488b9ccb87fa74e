import sys

from aeon_ene.cli import main

sys.exit(main())
