# Built on request (--target amx_probe): it runs only on a Linux machine with AMX.
add_executable(amx_probe EXCLUDE_FROM_ALL probe.cpp)
