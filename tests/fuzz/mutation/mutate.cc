#include "tests/fuzz/mutation/mutate.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

namespace weebill::fuzz {
namespace {

using Parts = std::vector<Part*>;

void Collect(Part& parent, Parts& all) {
  for (Part& part : parent.parts) {
    all.push_back(&part);
    if (part.present) Collect(part, all);
  }
}

int64_t IntegerAt(const std::string& bytes, size_t at, int width) {
  uint64_t bits = 0;
  std::memcpy(&bits, &bytes[at], width);
  const int unused = 64 - 8 * width;
  return static_cast<int64_t>(bits << unused) >> unused;
}

// Of a part's numbers, if they could be the shape of a small tensor. Else 0.
size_t ElementCount(const Part& part) {
  constexpr int64_t kMost = 2048;
  if (part.form != Part::kNumbers || part.is_float || part.width < 4) return 0;
  int64_t count = 1;
  for (size_t at = 0; at < part.bytes.size(); at += part.width) {
    const int64_t extent = IntegerAt(part.bytes, at, part.width);
    if (extent < 0 || extent > kMost || count * extent > kMost) return 0;
    count *= extent;
  }
  return count;
}

bool HoldsIntegers(const Part& part) {
  const bool is_list = part.form == Part::kNumbers && part.width > 1;
  return (is_list || part.form == Part::kNumber) && !part.is_float &&
         !part.bytes.empty();
}

// Makes one change to a tree.
class Mutation {
 public:
  Mutation(Part& root, Part& donor, Dice& dice) : dice_(dice) {
    Collect(root, parts_);
    Collect(donor, donated_);
  }

  void Apply() {
    if (parts_.empty()) return;
    Part& part = Choose();
    if (dice_.OneIn(12)) return Graft(part);
    if (HoldsIntegers(part) && dice_.OneIn(4)) return ChangeEverywhere(part);
    if (part.present && dice_.OneIn(20)) {
      part.present = false;
      return;
    }
    part.present = true;
    switch (part.form) {
      case Part::kNumber:
      case Part::kStruct:
        return ChangeNumber(part, part.width, part.is_float);
      case Part::kNumbers:
        return ChangeNumbers(part);
      case Part::kText:
        return ChangeText(part);
      case Part::kList:
        return ChangeList(part);
      default:
        return Graft(part);
    }
  }

 private:
  // Mostly numbers that the file has: other changes are mostly refused at once.
  Part& Choose() {
    while (true) {
      Part& part = *dice_.Among(parts_);
      const bool is_numeric = part.form <= Part::kNumbers;
      if (dice_.OneIn((is_numeric ? 1 : 4) * (part.present ? 1 : 5))) {
        return part;
      }
    }
  }

  template <typename Predicate>
  Part* Find(const Parts& parts, const Predicate& fits) {
    Parts found;
    for (Part* part : parts) {
      if (part->present && fits(*part)) found.push_back(part);
    }
    return found.empty() ? nullptr : dice_.Among(found);
  }

  const Part* Donated(uint32_t role) {
    return Find(donated_, [&](const Part& part) { return part.role == role; });
  }

  void Graft(Part& part) {
    const Part* other = Donated(part.role);
    if (other != nullptr && other->number == part.number) part = *other;
  }

  int64_t NewInteger(uint64_t old, int width) {
    switch (dice_.Below(10)) {
      case 8:
      case 9:  // Sizes on either side of a vector or a tile.
        return dice_.Of({1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33});
      case 0:
        return static_cast<int64_t>(old + dice_.Of({-2, -1, 1, 2}));
      case 1:
        return static_cast<int64_t>(old * dice_.Of({-1, 0, 0, 2}));
      case 2:
      case 3:
        return static_cast<int64_t>(dice_.Below(8)) - 2;
      case 4:
        return static_cast<int64_t>(dice_.Below(dice_.Of({24, 24, 256})));
      default:
        return dice_.ExtremeInteger(width);
    }
  }

  // One of the part's numbers, or now and then all of them.
  void ChangeNumber(Part& part, int width, bool is_float) {
    const size_t count = part.bytes.size() / width;
    if (count == 0) return;
    const size_t chosen = dice_.Below(count);
    std::string value;
    if (!is_float) {
      value = BytesOf(
          NewInteger(IntegerAt(part.bytes, chosen * width, width), width));
    } else {
      const float number = dice_.ExtremeFloat();
      value = width == 4 ? BytesOf(number) : BytesOf(double{number});
    }
    const bool all = dice_.OneIn(6);
    for (size_t i = all ? 0 : chosen; i < (all ? count : chosen + 1); ++i) {
      part.bytes.replace(i * width, width, value, 0, width);
    }
  }

  void ChangeNumbers(Part& part) {
    const bool is_raw = part.width == 1;
    const int width = is_raw ? dice_.Of({1, 2, 4, 4, 4, 8, 8}) : part.width;
    const size_t old_elements = ElementCount(part);
    const size_t count = part.bytes.size() / width;
    const size_t at = dice_.Below(count) * width;
    switch (dice_.Below(is_raw ? 24 : 10)) {
      case 0:
        part.bytes.erase(at, dice_.OneIn(4) ? std::string::npos : width);
        break;
      case 1:
        part.bytes.insert(at, BytesOf(int64_t{1}), 0, width);
        break;
      case 2:
        part.bytes += part.bytes.substr(at, dice_.Of({1, 1, 4}) * width);
        break;
      case 3:
        std::rotate(part.bytes.begin(), part.bytes.begin() + at,
                    part.bytes.end());
        break;
      default:
        ChangeNumber(part, width,
                     is_raw ? width == 4 && dice_.OneIn(3) : part.is_float);
    }
    if (old_elements != 0) ResizeData(old_elements, ElementCount(part));
  }

  // Changes a number wherever such a field has it, so that the types or the
  // extents that had to agree still do.
  void ChangeEverywhere(const Part& chosen) {
    const int width = chosen.width;
    const size_t at = dice_.Below(chosen.bytes.size() / width) * width;
    const int64_t old = IntegerAt(chosen.bytes, at, width);
    const std::string value = BytesOf(NewInteger(old, width));
    for (Part* part : parts_) {
      if (part->role != chosen.role || part->width != width) continue;
      const size_t old_elements = ElementCount(*part);
      for (size_t i = 0; i + width <= part->bytes.size(); i += width) {
        if (IntegerAt(part->bytes, i, width) != old) continue;
        part->bytes.replace(i, width, value, 0, width);
        part->present = true;
      }
      const size_t elements = ElementCount(*part);
      if (old_elements != 0 && elements != old_elements) {
        ResizeData(old_elements, elements);
      }
    }
  }

  // If it was a constant's shape that changed, its data has to follow.
  void ResizeData(size_t old_elements, size_t elements) {
    Part* data = Find(parts_, [&](const Part& part) {
      const size_t size = part.bytes.size();
      return part.form == Part::kNumbers && part.width == 1 && size > 0 &&
             size % old_elements == 0 && size / old_elements <= 8;
    });
    if (data == nullptr || dice_.OneIn(4)) return;
    const size_t size = data->bytes.size() / old_elements * elements;
    while (data->bytes.size() < size) data->bytes += data->bytes;
    data->bytes.resize(size);
  }

  void ChangeText(Part& part) {
    const Part* other = Find(parts_, [](const Part& candidate) {
      return candidate.form == Part::kText;
    });
    if (dice_.OneIn(2)) other = Donated(part.role);
    part.bytes = other == nullptr || dice_.OneIn(10) ? "" : other->bytes;
  }

  void ChangeList(Part& list) {
    std::vector<Part>& items = list.parts;
    if (items.empty() || dice_.OneIn(2)) {
      const Part* item = Donated(ItemRole(list));
      const size_t at =
          dice_.OneIn(2) ? items.size() : dice_.Below(items.size());
      if (item != nullptr) items.insert(items.begin() + at, *item);
    } else if (dice_.OneIn(2)) {
      items.erase(items.begin() + dice_.Below(items.size()));
    } else {
      std::swap(dice_.Among(items), items.back());
    }
  }

  Dice& dice_;
  Parts parts_;
  Parts donated_;
};

}  // namespace

std::string MutateStructure(const Codec& codec, std::string_view file,
                            std::string_view donor, Dice& dice) {
  Part root;
  Part donor_root;
  try {
    root = codec.parse(file);
    donor_root = codec.parse(donor);
  } catch (const std::exception&) {
    return MutateBytes(file, dice);
  }
  do {
    Mutation(root, donor_root, dice).Apply();
  } while (dice.OneIn(3));
  return codec.write(root);
}

std::string MutateBytes(std::string_view file, Dice& dice) {
  std::string bytes(file);
  if (bytes.empty() || dice.OneIn(16)) {
    return bytes.erase(dice.Below(bytes.size()));
  }
  do {
    dice.Among(bytes) = static_cast<char>(dice.Below(dice.Of({8, 256})));
  } while (dice.OneIn(2));
  return bytes;
}

}  // namespace weebill::fuzz
