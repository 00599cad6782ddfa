// Turns a kernel's statements, and those of the functions that it calls, into one listing.
#pragma once

#include "sim/ptx/address_spaces.h"
#include "sim/ptx/instruction.h"
#include "sim/ptx/sites.h"
#include "sim/ptx/used_names.h"

namespace tmasim::ptx {

// Where the launch has put the kernel's parameters, and the global, constant and shared variables that it uses.
using Addresses = std::map<const Variable*, Word>;

struct DecodeRequest {
  const Module& module;
  const Function& kernel;
  const UsedNames& used;
  const Addresses& addresses;
  const ConstantMemory& constants;
  double clock_mhz;
  Sites& sites;
};

// Throws InputError.
Listing decode_kernel(const DecodeRequest& request);

}  // namespace tmasim::ptx
