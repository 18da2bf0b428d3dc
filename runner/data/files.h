#ifndef WEEBILL_RUNNER_DATA_FILES_H_
#define WEEBILL_RUNNER_DATA_FILES_H_

#include <string>
#include <vector>

namespace weebill::runner {

bool FileExists(const std::string& path);

std::string ReadFile(const std::string& path);

struct NewFile {
  std::string name;
  std::string bytes;
};

// Makes the folder if need be. No old file is replaced until all the new ones
// are whole.
void WriteFiles(const std::string& folder, const std::vector<NewFile>& files);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_FILES_H_
