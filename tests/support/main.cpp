#include <cstdlib>
#include <gmock/gmock.h>

int main(int argc, char** argv) {
  // Property tests are seeded, unless the user asks for another seed.
  setenv("RC_PARAMS", "seed=1", 0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
