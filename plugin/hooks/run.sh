#!/bin/sh
# Calls the installed recorder. It always exits 0, because an agent reads status 2 as "blocked".
if command -v recorder >/dev/null 2>&1; then
    recorder hook plugin "$1"
elif [ "$1" = session-start ]; then
    echo '{"systemMessage": "The recorder plugin needs the recorder command on PATH. In a checkout of recorder, run: pipx install ."}'
fi
exit 0
