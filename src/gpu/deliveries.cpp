#include "gpu/deliveries.h"

#include <algorithm>
#include <utility>

namespace keenpoint::gpu {

void Deliveries::restart(bool holds) {
  lists_.clear();
  reserved_ = 0;
  holds_ = holds;
}

std::size_t Deliveries::reserve(std::size_t bytes) {
  bytes = round_up(bytes, sizeof(u64));
  if (reserved_ + bytes > kMailboxBytes) {
    complete();
    reserved_ = 0;
  }
  return std::exchange(reserved_, reserved_ + bytes);
}

const std::byte* Deliveries::collect() const {
  return static_cast<const std::byte*>(runtime_.collect(reserved_));
}

void Deliveries::add(const Destination& list) {
  lists_.push_back(list);
  if (!holds_) complete();
}

void Deliveries::complete() {
  if (lists_.empty()) return;
  const std::byte* const mail = collect();
  for (const Destination& list : lists_) list.hand_over(mail);
  if (std::ranges::any_of(lists_, &Destination::is_in_scratch)) runtime_.wait();
  lists_.clear();
}

void Deliveries::release_scratch() {
  if (std::ranges::any_of(lists_, &Destination::is_in_scratch)) complete();
}

}  // namespace keenpoint::gpu
