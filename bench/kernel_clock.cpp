#include "kernel_clock.h"

#include <cupti.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace keenpoint::bench {
namespace {

std::mutex mutex;

struct Span {
  std::uint64_t end;
  std::uint64_t start;
  std::string name;
};
std::vector<Span> recorded;

void check(CUptiResult result) {
  if (result == CUPTI_SUCCESS) return;
  const char* reason = "";
  cuptiGetResultString(result, &reason);
  throw std::runtime_error(std::string("CUPTI: ") + reason);
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *size = 1 << 16;
  *buffer = static_cast<std::uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

void read_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  const std::scoped_lock lock(mutex);
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
    const auto* kernel = reinterpret_cast<CUpti_ActivityKernel9*>(record);
    recorded.push_back({kernel->end, kernel->start, kernel->name});
  }
  std::free(buffer);
}

}  // namespace

Parts kernel_clock(const Job& job) {
  static std::once_flag started;
  std::call_once(started, [] {
    check(cuptiActivityRegisterCallbacks(lend_buffer, read_buffer));
    check(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  });
  const auto collect = [] {
    check(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    const std::scoped_lock lock(mutex);
    return std::exchange(recorded, {});
  };
  collect();
  job.run();
  std::vector<Span> spans = collect();
  std::ranges::sort(spans, {}, &Span::end);
  Parts parts;
  std::uint64_t counted = 0;
  for (const Span& span : spans) {
    const double time = static_cast<double>(span.end - std::max(span.start, counted)) / 1e3;
    parts[span.name] += time;
    parts[""] += time;
    counted = span.end;
  }
  return parts;
}

}  // namespace keenpoint::bench
