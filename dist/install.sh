#!/bin/sh
# Installs mokxi: a release, checked against the sums in the repository, or else a build of the repository's source.
# Nothing happens before the last line, so a copy that was cut short on its way into `sh` does nothing.
set -eu
export LC_ALL=C
unset CDPATH

HOME_PAGE=https://github.com/mokxiorg/sim-action
MISTAKE=2
TROUBLE=3

usage() {
  cat <<END
Usage: install.sh [OPTIONS]

  --to FOLDER        where to put mokxi and wokwi-cli [default: ~/.local/bin]
  --version VERSION  a release, as 1.2.3, v1.2.3 or latest [default: the repository's own source]
  --mirror URL       where the archives are [default: \$MOKXI_MIRROR, else $HOME_PAGE/releases/download]
  --repository URL   a .tar.gz of the repository, to take the sums from
                     [default: the checkout that holds this script, else $HOME_PAGE/archive/v1.tar.gz]
  --which            print what would be installed, a version or source-DIGEST, and stop
END
}

# One line, with no password of a URL and nothing that a CI runner or a terminal would obey.
as_text() {
  printf '%s' "$1" | tr '[:cntrl:]' '?' | sed -e 's/##*/#/g' -e 's|://[^/]*@|://|g'
}

say() {
  printf 'mokxi: %s\n' "$(as_text "$1")" >&2
}

fail() {
  if [ "${GITHUB_ACTIONS-}" = true ]; then
    printf '::error title=install mokxi::%s\n' "$(as_text "$2" | sed 's/%/%25/g')" >&2
  else
    say "error: $2"
  fi
  exit "$1"
}

trimmed() {
  printf '%s\n' "$1" | sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//'
}

read_options() {
  folder='' version='' mirror='' repository='' only_which=false
  while [ $# -gt 0 ]; do
    case $1 in
      -h | --help) usage && exit ;;
      --which) only_which=true && shift && continue ;;
      --*=*) option=${1%%=*} value=${1#*=} ;;
      --to | --version | --mirror | --repository)
        [ $# -gt 1 ] || fail $MISTAKE "$1 needs a value"
        option=$1 value=$2
        shift
        ;;
      *) option=$1 ;;
    esac
    case $option in
      --to) folder=$value ;;
      --version) version=$(trimmed "$value") ;;
      --mirror) mirror=$(trimmed "$value") ;;
      --repository) repository=$value ;;
      *) fail $MISTAKE "unknown option $option; see --help" ;;
    esac
    shift
  done

  folder=${folder:-$HOME/.local/bin}
  mirror=${mirror:-${MOKXI_MIRROR:-$HOME_PAGE/releases/download}}
  check_url mirror "$mirror"
  [ -z "$repository" ] || check_url repository "$repository"
}

check_url() {
  case $2 in
    *[[:space:][:cntrl:]]*) ;;
    https://?* | http://?* | file://?*) return 0 ;;
  esac
  fail $MISTAKE "the $1 '$2' is not an https, http or file URL"
}

find_platform() {
  exe=''
  case $(uname -m) in
    x86_64 | amd64) processor=x64 ;;
    aarch64 | arm64) processor=arm64 ;;
    *) processor=$(uname -m) ;;
  esac
  case $(uname -s) in
    Linux) platform=linux-$processor ;;
    Darwin) platform=darwin-$processor ;;
    # Windows on Arm runs x64 programs.
    MINGW* | MSYS* | CYGWIN*) platform=win32-x64 exe=.exe ;;
    *) platform=$(uname -s)-$processor ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -c 1-64
}

# download URL FILE [DIGEST]
download() {
  command -v curl >/dev/null || fail $MISTAKE "curl is needed to download $1"
  for pause in 1 2 4 none; do
    if status=$(curl --fail --silent --show-error --location --globoff --connect-timeout 20 --speed-limit 1000 \
      --speed-time 30 --write-out '%{http_code}' --output "$2" "$1" 2>"$work/curl.log"); then
      [ $# -gt 2 ] || return 0
      found=$(sha256 "$2")
      [ "$found" != "$3" ] || return 0
      problem="its SHA-256 is $found, which does not match the repository's $3"
    else
      problem=$(head -n 1 "$work/curl.log")
    fi
    case $pause-$status in
      none-* | *-401 | *-404) break ;;
    esac
    say "$problem; trying again in $pause s"
    sleep "$pause"
  done
  fail $TROUBLE "cannot download $1: $problem"
}

# unpack ARCHIVE FOLDER [TAR_ARGUMENTS]. By redirection, because GNU tar takes the `C:` of a path for a host.
unpack() (
  exec <"$1"
  mkdir "$2" && cd "$2" && shift 2 && tar -xzf - "$@"
)

find_checkout() {
  here=$(dirname -- "$0")
  if [ -z "$repository" ] && [ "$(basename -- "$0")" = install.sh ] && [ -f "$here/source-digest" ]; then
    checkout=$(cd -- "$here/.." && pwd)
    return
  fi
  repository=${repository:-$HOME_PAGE/archive/v1.tar.gz}
  checkout=$work/repository
  download "$repository" "$work/repository.tar.gz"
  if ! unpack "$work/repository.tar.gz" "$checkout" --strip-components 1 || [ ! -f "$checkout/dist/source-digest" ]; then
    fail $TROUBLE "$repository is not an archive of mokxi's repository"
  fi
}

# The versions that have sums, oldest first.
releases() {
  for sums in "$checkout"/dist/releases/*.sha256; do
    [ ! -f "$sums" ] || basename "$sums" .sha256
  done | sort -t . -k 1,1n -k 2,2n -k 3,3n
}

# sum_of VERSION NAME, or nothing.
sum_of() {
  sums=$checkout/dist/releases/$1.sha256
  [ ! -f "$sums" ] || tr -d '*\r' <"$sums" | while read -r digest name; do
    [ "$name" != "$2" ] || echo "$digest"
  done
}

archive_of() {
  echo "mokxi-$1-$platform.tar.gz"
}

# Sets `release` to a version, or to nothing for a build of the source.
choose_release() {
  own=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$checkout/Cargo.toml" | head -n 1)
  case ${version#v} in
    '') release='' ;;
    latest) release=$(releases | sed /-/d | tail -n 1) ;;
    *[!0-9A-Za-z.+-]* | [!0-9]*) fail $MISTAKE "the version '$version' is not like 1.2.3, v1.2.3 or latest" ;;
    *) release=${version#v} ;;
  esac

  if [ -f "$checkout/dist/releases/$release.sha256" ]; then
    [ -n "$(sum_of "$release" "$(archive_of "$release")")" ] || fail $MISTAKE "mokxi $release has no build for $platform"
    return
  fi
  if [ -n "$release" ] && [ "$release" != "$own" ]; then
    known=$(releases | paste -s -d ' ' -)
    fail $MISTAKE "this copy of the repository, of version $own, has no sums for $release. Its releases: ${known:-none}"
  fi

  source_digest=$(sh "$checkout/dist/source-digest") || fail $TROUBLE "cannot read the source in $checkout"
  release=''
  if [ "$(sum_of "$own" source)" = "$source_digest" ] && [ -n "$(sum_of "$own" "$(archive_of "$own")")" ]; then
    release=$own
  fi
}

fetch_release() {
  archive=$(archive_of "$release")
  download "${mirror%/}/v$release/$archive" "$work/$archive" "$(sum_of "$release" "$archive")"
  unpack "$work/$archive" "$work/release" "mokxi$exe" || fail $TROUBLE "cannot unpack $archive"
  binary=$work/release/mokxi$exe
}

build_source() {
  say "this source is not that of a release for $platform, so it is built here, which takes some minutes"
  command -v cargo >/dev/null || fail $MISTAKE "cargo is needed to build mokxi: install Rust, or choose a released version"
  (
    # The Rust settings in the caller's variables and folders are for its firmware.
    for name in $(env | sed -n -E 's/^(CARGO_(BUILD|PROFILE|TARGET|UNSTABLE)_[A-Z0-9_]*)=.*/\1/p'); do unset "$name"; done
    unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
    cd /
    cargo build --release --locked --package mokxi --manifest-path "$checkout/Cargo.toml" --target-dir "$work/target"
  ) || fail $TROUBLE "cannot build mokxi from $checkout"
  binary=$work/target/release/mokxi$exe
}

# Each name appears whole, by renaming within the folder.
put_in_place() {
  mv "$binary" "$staging/mokxi$exe" && chmod 755 "$staging/mokxi$exe" || return
  if [ -e "$folder/wokwi-cli$exe" ] && ! cmp -s "$folder/wokwi-cli$exe" "$folder/mokxi$exe"; then
    say "$folder/wokwi-cli$exe is another program, and stays. Remove it and install again to have mokxi by that name"
  else
    ln "$staging/mokxi$exe" "$staging/wokwi-cli$exe" 2>/dev/null || cp "$staging/mokxi$exe" "$staging/wokwi-cli$exe" || return
    mv -f "$staging/wokwi-cli$exe" "$folder/" || return
  fi
  mv -f "$staging/mokxi$exe" "$folder/"
}

main() {
  read_options "$@"
  work=$(mktemp -d) staging=''
  trap 'rm -rf "$work" ${staging:+"$staging"}' EXIT
  trap 'exit 130' HUP INT TERM
  work=$(cd "$work" && pwd)

  find_platform
  find_checkout
  choose_release
  if $only_which; then
    echo "${release:-source-$source_digest}"
    return
  fi

  { mkdir -p -- "$folder" && folder=$(cd -- "$folder" && pwd) && staging=$(mktemp -d "$folder/.mokxi.XXXXXX"); } 2>/dev/null ||
    fail $MISTAKE "cannot write to the folder $folder"
  if [ -n "$release" ]; then fetch_release; else build_source; fi
  put_in_place || fail $TROUBLE "cannot write to the folder $folder"
  say "installed ${release:-a build of the source} in $folder"
  case :$PATH: in
    *:"$folder":*) ;;
    *) [ "${GITHUB_ACTIONS-}" = true ] || say "that folder is not on your PATH yet" ;;
  esac
}

{ main "$@"; }
