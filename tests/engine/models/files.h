#ifndef WEEBILL_TESTS_ENGINE_MODELS_FILES_H_
#define WEEBILL_TESTS_ENGINE_MODELS_FILES_H_

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>

namespace weebill::test {

// One of those that make.py writes and describes, from the project's root.
inline std::string ModelFile(const std::string& name) {
  return "tests/engine/models/" + name;
}

// Empty at first, and removed at the end. A process has one at a time.
class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directory(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_ =
      testing::TempDir() + "weebill_scratch_" + std::to_string(getpid());
};

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_ENGINE_MODELS_FILES_H_
