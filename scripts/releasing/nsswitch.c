// Linked into the static Linux binary. For a service such as `resolve` or `mdns4` in the host's nsswitch.conf, glibc
// would load the host's plug-in, and with it a second glibc of another version. These two services are built in.
#include <nss.h>

__attribute__((constructor)) static void use_only_built_in_services(void) {
  __nss_configure_lookup("hosts", "files dns");
  __nss_configure_lookup("passwd", "files");
  __nss_configure_lookup("services", "files");
}
