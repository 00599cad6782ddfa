// Random choices that are the same in every run.
#pragma once

#include <random>

namespace tmasim::test {

class Dice {
 public:
  int below(int limit) { return static_cast<int>(random_() % limit); }

 private:
  std::mt19937 random_{7};
};

}  // namespace tmasim::test
