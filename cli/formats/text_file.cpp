#include "formats/text_file.h"

#include <optional>
#include <stdexcept>

#include "file.h"

namespace keenpoint::cli {
namespace {

class TextFile : public PointWriter {
 public:
  TextFile(const std::filesystem::path& path, std::string_view header)
      : file_(File::to_write(path)) {
    write(header);
  }

  Extent add(const Record& record) override { return write(record.text); }

  void open_part(const std::filesystem::path& part) override { part_ = File::to_read(part); }

  void copy(const std::string& name, Extent extent) override {
    buffer_.resize(extent.size);
    part_->seek(extent.start);
    if (part_->read(buffer_) < extent.size) {
      throw std::runtime_error("the part that holds " + name + " is cut short");
    }
    write(buffer_);
  }

  void close() override { file_.close(); }

  [[nodiscard]] bool is_abandoned() const override { return is_abandoned_; }

 private:
  Extent write(std::string_view text) {
    is_abandoned_ = is_abandoned_ || !file_.write(text);
    size_ += text.size();
    return {size_ - text.size(), text.size()};
  }

  File file_;
  std::uint64_t size_ = 0;
  bool is_abandoned_ = false;
  std::optional<File> part_;
  std::string buffer_;
};

}  // namespace

std::unique_ptr<PointWriter> create_text_file(const std::filesystem::path& path,
                                              std::string_view header) {
  return std::make_unique<TextFile>(path, header);
}

}  // namespace keenpoint::cli
