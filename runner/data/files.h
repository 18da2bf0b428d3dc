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

void WriteFile(const std::string& path, const std::string& bytes);

// In hexadecimal.
std::string Sha256OfFile(const std::string& path);

// The lines of a text file, as UTF-8 and without blanks at their ends. It may
// be UTF-16 if it starts with a byte order mark. Blank lines at the end are
// dropped.
std::vector<std::string> ReadLines(const std::string& path);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_FILES_H_
