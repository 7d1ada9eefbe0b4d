#!/bin/sh
# Put logitgui in this user's application menu, and let it open .logit files. Run it again after a move.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share/applications" "$share/mime/packages"

{
    grep -v -e '^Exec=' -e '^Icon=' "$here/logitgui.desktop"
    printf 'Exec="%s/logitgui" %%f\nIcon=%s/logitgui.svg\n' "$here" "$here"
} > "$share/applications/logitgui.desktop"

cat > "$share/mime/packages/logitgui.xml" <<'END'
<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-logitgui-project">
    <comment>logitgui project</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.logit"/>
  </mime-type>
</mime-info>
END

# Not every desktop has these two, and the menu entry works without them.
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
echo "Added $share/applications/logitgui.desktop"
