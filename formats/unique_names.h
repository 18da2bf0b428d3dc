#ifndef WEEBILL_FORMATS_UNIQUE_NAMES_H_
#define WEEBILL_FORMATS_UNIQUE_NAMES_H_

#include <string>

#include "formats/errors.h"
#include "graph/hash_map.h"

namespace weebill::formats {

// Files may repeat a name or leave it out, but the values of a graph may not.
class UniqueNames {
 public:
  // `name` the first time, and then "name#1", "name#2" and so on.
  std::string Claim(const std::string& name) {
    std::string unique = name;
    while (!repeats_.emplace(unique, 0).second) {
      unique = Joined({name, "#", ++repeats_[name]});
    }
    return unique;
  }

 private:
  graph::HashMap<std::string, int> repeats_;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_UNIQUE_NAMES_H_
