#include <fstream>
#include <regex>
#include <set>

#include "harness/data.h"
#include "harness/sweep.h"

namespace keenpoint::test {
namespace {

// The data of the Khronos OpenVX 1.3 conformance suite.
class Khronos : public WithData {
 protected:
  [[nodiscard]] Grey image(const std::string& name) const {
    return read_png(data() / "openvx" / "images" / (name + ".png"));
  }

  // Calls `test(path, fields)` for each file of a folder, and returns how many there were.
  template <typename Test>
  int for_each_file(const char* folder, const char* pattern, const Test& test) const {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(data() / "openvx" / folder)) {
      const std::string name = entry.path().stem();
      SCOPED_TRACE(name);
      std::smatch fields;
      if (std::regex_match(name, fields, std::regex(pattern))) {
        test(entry.path(), fields);
        ++count;
      }
    }
    return count;
  }
};

Grey without_margin(const Grey& image, int margin) {
  return generate<std::uint8_t>(image.width - 2 * margin, image.height - 2 * margin,
                                [&](int x, int y) { return image.at(x + margin, y + margin); });
}

// The share of the edge pixels of `a` that have one of `b` in their 3x3 neighbourhood.
double share_near(const Grey& a, const Grey& b) {
  const Grey near = generate<std::uint8_t>(a.width, a.height, [&](int x, int y) {
    bool found = false;
    for (int i = 0; i < 9; ++i) {
      const int u = x + i % 3 - 1;
      const int v = y + i / 3 - 1;
      found = found || (b.contains(u, v) && b.at(u, v) != 0);
    }
    return found ? a.at(x, y) : 0;
  });
  return static_cast<double>(std::ranges::count(near.values, 255)) /
         static_cast<double>(std::ranges::count(a.values, 255));
}

TEST_F(Khronos, CannyMaps) {
  const auto test = [&](const auto& path, const std::smatch& fields) {
    const CannyOptions options{std::stod(fields[2]), std::stod(fields[3]), std::stoi(fields[1]),
                               fields[4] == "1" ? Norm::l1 : Norm::l2};
    const Grey input = image(fields[5]);
    const int margin = options.size / 2 + 1;
    const Grey expected = without_margin(read_png(path), margin);
    on_every_engine([&](Context& context) {
      Grey edges(input.width, input.height);
      canny(context, input.view(), edges.out(), options);
      edges = without_margin(edges, margin);
      // The files of size 7 carry an old integer overflow, so the suite's own tolerance applies.
      EXPECT_TRUE(options.size == 7 || edges == expected);
      EXPECT_GE(std::min(share_near(edges, expected), share_near(expected, edges)), 0.95);
    });
  };
  EXPECT_EQ(for_each_file("canny", R"(canny_(\d)x\d_(\d+)_(\d+)_L(\d)_(.+))", test), 19);
}

TEST_F(Khronos, HarrisLists) {
  const auto test = [&](const auto& path, const std::smatch& fields) {
    const CornerOptions options{.block = std::stoi(fields[5]),
                                .size = std::stoi(fields[4]),
                                .k = std::stod(fields[3]),
                                .quality = 0.05,
                                .selection = {.min_distance = std::stod(fields[2])}};
    std::ifstream file(path);
    std::size_t count = 0;
    file >> count;
    std::set<std::pair<float, float>> expected;
    for (float x = 0, y = 0, strength = 0; file >> x >> y >> strength;) expected.emplace(x, y);
    ASSERT_EQ(expected.size(), count);

    const Grey input = image(fields[1]);
    on_every_engine([&](Context& context) {
      Keypoints points;
      harris(context, input.view(), points, options);
      std::set<std::pair<float, float>> actual;
      for (const Point point : points.xy) actual.emplace(point.x, point.y);
      EXPECT_EQ(actual, expected);
    });
  };
  EXPECT_EQ(for_each_file("harris", R"((.+)_([\d.]+)_([\d.]+)_(\d)_(\d))", test), 108);
}

TEST_F(Khronos, FastCounts) {
  struct Row {
    const char* image;
    double threshold;
    std::size_t all;
    std::size_t suppressed;
  };
  for (const Row& row : {Row{"lena", 10, 9895, 2756}, Row{"lena", 80, 38, 17},
                         Row{"baboon", 10, 60807, 16139}, Row{"baboon", 80, 271, 169},
                         Row{"optflow_00", 10, 1871, 295}, Row{"optflow_00", 80, 87, 30}}) {
    const Grey input = image(row.image);
    for (const bool suppress : {false, true}) {
      const FastOptions options{row.threshold, suppress};
      const Keypoints expected = reference::fast(input, options);
      EXPECT_EQ(expected.size(), suppress ? row.suppressed : row.all) << row.image;
      Random random(1);
      expect_lists({input.view()}, {}, {expected}, random, call_with(fast, options));
    }
  }
}

TEST_F(Khronos, NmsMaps) {
  const Grey input = image("blurred_lena_gray");
  const auto test = [&](const auto& path, const std::smatch& fields) {
    const int radius = std::stoi(fields[1]) / 2;
    const Grey expected = without_margin(read_png(path), radius);
    on_every_engine([&](Context& context) {
      Grey kept(input.width, input.height);
      nms(context, input.view(), kept.out(), {radius});
      EXPECT_TRUE(without_margin(kept, radius) == expected);
    });
  };
  EXPECT_EQ(for_each_file("nms", R"(nms_(\d)_nomask)", test), 3);
}

}  // namespace
}  // namespace keenpoint::test
