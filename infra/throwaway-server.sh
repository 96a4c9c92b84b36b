# Sourced by the with-*.sh scripts, which run a command beside a throwaway server.

# install_programs FOLDER PACKAGE…: fetches the packages from conda-forge, unless the folder has them.
install_programs() {
  [ -e "$1/installed" ] && return
  command -v micromamba >/dev/null || { echo "Install micromamba, which fetches: ${*:2}" >&2; exit 1; }
  rm -rf "$1"
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge "${@:2}" >&2
  touch "$1/installed"
}

# free_ports COUNT: prints that many different ports that are free on 127.0.0.1.
free_ports() {
  node -e '
    const servers = Array.from({ length: process.argv[1] }, () => net.createServer().listen(0, "127.0.0.1"));
    Promise.all(servers.map((server) => events.once(server, "listening"))).then(() => {
      console.log(servers.map((server) => server.address().port).join(" "));
      for (const server of servers) server.close();
    });' "$1"
}

# await_server NAME PID LOG CHECK…: waits until the check succeeds, and ends the script if the server fails to start.
await_server() {
  local deadline=$((SECONDS + 120))
  until "${@:4}" 2>/dev/null; do
    if ! kill -0 "$2" 2>/dev/null || ((SECONDS > deadline)); then
      tail -n 20 "$3" >&2
      echo "$1 did not start." >&2
      exit 1
    fi
    sleep 0.1
  done
}
