// Watches and spoils operator new, which a program with allocations.cpp replaces.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace keenpoint::test {

std::size_t allocations_of_this_thread();

// Runs `call` while all allocations after the first `granted` fail, on any thread.
void with_few_allocations(std::int64_t granted, const std::function<void()>& call);

}  // namespace keenpoint::test
