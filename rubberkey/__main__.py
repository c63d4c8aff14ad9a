import sys

from rubberkey.cli import main

sys.exit(main())
