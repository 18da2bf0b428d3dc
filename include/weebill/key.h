#ifndef WEEBILL_KEY_H_
#define WEEBILL_KEY_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace weebill {

// Picks an input, an output or an entry point, by index or by name. It is for
// arguments only, since it does not own the name.
class Key {
 public:
  template <std::integral Index>
  Key(Index index) : index_(static_cast<int64_t>(index)) {}
  Key(std::string_view name) : name_(name), by_name_(true) {}
  Key(const std::string& name) : Key(std::string_view(name)) {}
  template <std::same_as<char> Char>  // A template, so that 0 is an index.
  Key(const Char* name) : Key(std::string_view(name ? name : "")) {}

  bool by_name() const { return by_name_; }
  int64_t index() const { return index_; }
  std::string_view name() const { return name_; }

 private:
  int64_t index_ = 0;
  std::string_view name_;
  bool by_name_ = false;
};

}  // namespace weebill

#endif  // WEEBILL_KEY_H_
