#!/bin/sh
# Installs veingate on a Raspberry Pi or Jetson: `sudo tools/install.sh [EXTRAS]` from a checkout.
# Running it again upgrades the program and leaves the site alone. It starts nothing.
set -eu

source=$(cd "$(dirname "$0")/.." && pwd)
extras=${1:+[$1]}
prefix=/opt/veingate
site=/var/lib/veingate

if [ "$(id -u)" -ne 0 ]; then
    echo "This installs a service, so run it with sudo." >&2
    exit 2
fi

apt-get update
apt-get install --yes --no-install-recommends python3-venv gpiod
if grep -qs "Raspberry Pi" /proc/device-tree/model; then
    apt-get install --yes --no-install-recommends python3-picamera2
    python3 -m venv --system-site-packages "$prefix"
    # apt's camera libraries are compiled for apt's NumPy, so pip must not replace it.
    numpy="numpy==$(python3 -c 'import numpy; print(numpy.__version__)')"
else
    python3 -m venv "$prefix"
    numpy=numpy
fi
"$prefix/bin/pip" install --upgrade "$source$extras" "$numpy"

for group in gpio video dialout input; do
    groupadd --system --force "$group"
done
id veingate >/dev/null 2>&1 ||
    useradd --system --home-dir "$site" --shell /usr/sbin/nologin veingate
usermod --append --groups gpio,video,dialout,input veingate
install -d -o veingate -g veingate -m 0700 "$site"

# `sudo veingate ...` acts on the door's site, under the door's account.
cat >/usr/local/bin/veingate <<WRAPPER
#!/bin/sh
export VEINGATE_SITE="\${VEINGATE_SITE:-$site}"
[ "\$(id -u)" -ne 0 ] || exec runuser -u veingate -- $prefix/bin/veingate "\$@"
exec $prefix/bin/veingate "\$@"
WRAPPER
chmod 0755 /usr/local/bin/veingate

install -m 0644 "$source"/systemd/*.service /etc/systemd/system/
install -D -m 0644 "$source/systemd/hardware-watchdog.conf" \
    /etc/systemd/system.conf.d/veingate.conf
install -D -m 0644 -t /etc/udev/rules.d "$source/firmware_config/99-veingate.rules"
systemctl daemon-reload
systemctl try-restart 'veingate*.service'

echo "Installed. Carry on with 'Make the site' in docs/install.md."
