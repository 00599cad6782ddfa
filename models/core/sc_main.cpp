#include <systemc>

// SystemC's library refers to sc_main even when a program has its own main. A platform's own definition wins.
extern "C" [[gnu::weak, gnu::visibility("default")]] int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }
