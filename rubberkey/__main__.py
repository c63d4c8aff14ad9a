import sys

from rubberkey.frontends.cli import main

sys.exit(main())
