// The forms in which devices keep a model's weights: a list that only grows, and needs no lock.
#pragma once

#include <atomic>
#include <memory>
#include <tuple>
#include <utility>

#include "keenpoint/device.h"

namespace keenpoint {

class Forms {
 public:
  using Key = std::tuple<Device::Kind, int, int>;

  Forms() = default;
  Forms(const Forms&) = delete;
  Forms& operator=(const Forms&) = delete;
  ~Forms() {
    for (const Node* node = newest_; node != nullptr;) delete std::exchange(node, node->older);
  }

  [[nodiscard]] const void* find(Key key) const { return find(key, newest_); }

  // Returns the form that the key has from now on, which is another thread's if that came first.
  const void* add(Key key, std::shared_ptr<const void> form) {
    auto node = std::make_unique<Node>(key, std::move(form), newest_);
    do {
      if (const void* const known = find(key, node->older)) return known;
    } while (!newest_.compare_exchange_weak(node->older, node.get()));
    return node.release()->form.get();
  }

 private:
  struct Node {
    Key key;
    std::shared_ptr<const void> form;
    const Node* older;
  };

  static const void* find(Key key, const Node* node) {
    while (node != nullptr && node->key != key) node = node->older;
    return node != nullptr ? node->form.get() : nullptr;
  }

  std::atomic<const Node*> newest_ = nullptr;
};

}  // namespace keenpoint
