// Fits the allocator to a program that takes and frees an image's memory many times a second.
#pragma once

namespace keenpoint::cli {

// Otherwise the memory goes back to the system, and each image pays for its page faults anew.
void keep_freed_memory();

}  // namespace keenpoint::cli
