#include "jobs.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <span>
#include <unordered_set>
#include <vector>

#include "in_flight.h"

namespace keenpoint::python {
namespace {

// From the work until the results have been copied out of the lanes.
using PoolLock = std::unique_lock<std::recursive_mutex>;

struct Entry {
  Entry(const Check& check, const char* image_name, nb::handle image, const Where& where,
        std::optional<Place> place, Borrowed<Job, Session&> prepare)
      : session(check, image_name, image, where, place), job(prepare(session)) {}

  Session session;
  Job job;
};
using Entries = std::span<Entry*>;

// Moves those that pass to the front, and returns them.
template <typename Test>
Entries those_of(Entries entries, const Test& test) {
  return {entries.begin(), std::partition(entries.begin(), entries.end(), test)};
}

void run_on_one_lane(Entries entries) {
  for (Entry* entry : entries.subspan(1)) entry->session.begin();
  Lane& lane = entries.front()->session.begin();
  lane.room.rewind();
  bool is_first_round = true;
  const auto is_due = [&](Entry* entry) {
    return entry->job.make_room ? entry->job.make_room(lane) : is_first_round;
  };
  for (Entries due = entries; !(due = those_of(due, is_due)).empty(); is_first_round = false) {
    if (due.size() == 1) {
      due[0]->job.work(lane.context);
    } else {
      run_batch(lane.context, due.size(),
                [&](Context& on, std::size_t i) { due[i]->job.work(on); });
    }
  }
  for (Entry* entry : entries) entry->session.end();
}

PoolLock run(Entries entries, const Where& where) {
  const nb::gil_scoped_release released;
  PoolLock lock(where.pool().mutex());
  while (!entries.empty()) {
    const auto key = entries.front()->session.lane_key();
    const Entries alike =
        those_of(entries, [&](const Entry* entry) { return entry->session.lane_key() == key; });
    run_on_one_lane(alike);
    entries = entries.subspan(alike.size());
  }
  return lock;
}

// The images of a list are worked on at the same time.
void check_outputs_differ(const std::deque<Entry>& entries) {
  std::unordered_set<const void*> seen;
  for (const Entry& entry : entries) {
    for (const Operand& operand : entry.session.operands()) {
      if (operand.role != Operand::Role::callers_output) continue;
      if (seen.insert(operand.array.data.base).second) continue;
      entry.session.check().refuse(operand.array.name, "a list with one array twice",
                                   "another for each image");
    }
  }
}

}  // namespace

nb::object for_each_image(const Check& check, const char* image_name, nb::handle images,
                          const Where& where, Borrowed<Job, Session&> prepare) {
  const InFlight in_flight;
  if (!is_list(images)) {
    Entry entry(check, image_name, images, where, std::nullopt, prepare);
    std::array alone{&entry};
    const PoolLock lock = run(alone, where);
    return entry.job.result();
  }

  // A copy, which no other thread can change meanwhile.
  const nb::tuple all(images);
  std::deque<Entry> entries;
  std::vector<Entry*> order;
  for (const nb::handle image : all) {
    const Place place{entries.size(), all.size()};
    order.push_back(&entries.emplace_back(check, image_name, image, where, place, prepare));
  }
  check_outputs_differ(entries);
  const PoolLock lock = run(order, where);
  nb::list results;
  for (; !entries.empty(); entries.pop_front()) results.append(entries.front().job.result());
  return results;
}

}  // namespace keenpoint::python
