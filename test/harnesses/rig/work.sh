#!/bin/bash
# The tool that scripts call: work CALL_ID SECONDS|held EXIT_CODE TEXT
# It logs its own start and end beside itself. A held call runs until a file CALL_ID.go appears there.
cd "${0%/*}" || exit
echo "tool-start $1 $EPOCHREALTIME" >> work.log
if [ "$2" = held ]; then
  until [ -e "$1.go" ] || [ ! -e work ]; do sleep 0.05; done
else
  sleep "$2"
fi
echo "$4"
echo "tool-end $1 $EPOCHREALTIME" >> work.log
exit "$3"
