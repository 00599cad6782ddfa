#include "tools/record/driver.h"

#include <dlfcn.h>

namespace tmasim::record {

SymbolFinder real_dlsym() {
  static const auto kFinder = reinterpret_cast<SymbolFinder>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"));
  return kFinder;
}

void* driver_symbol(const char* name) {
  static void* const kLibrary = dlopen("libcuda.so.1", RTLD_NOW);
  return kLibrary == nullptr ? nullptr : real_dlsym()(kLibrary, name);
}

}  // namespace tmasim::record
