#include "libexec/cpu/constant_store.h"

#include <bit>
#include <cstring>

#include "libconvert/base/mapped_file.h"
#include "libexec/cpu/kernel.h"
#include "libexec/cpu/launch.h"

namespace pirogue::cpu {
namespace {

using core::Value;

core::Fingerprint fingerprint_of(Value value) { return value ? value->fingerprint : core::Fingerprint{}; }

}  // namespace

Tensor ConstantStore::compute(Value value, std::span<const Tensor* const> operands, std::span<const Tensor> inputs) {
  if (const auto* op = value.as<core::Literal>()) return op->value;
  if (const auto* op = value.as<core::Input>()) return inputs[op->index];
  if (const auto* op = value.as<core::Parameter>()) {
    const auto found = weights_.find(op->name);
    require(found != weights_.end(), "there are no weights for the parameter '{}'", op->name);
    return found->second.tensor;
  }
  if (value.as<core::Reshape>() != nullptr || value.as<core::Reshard>() != nullptr)
    return {value.type(), operands[0]->storage()};

  const Task task = lone_task(value);
  const Kernel kernel = make_kernel(task, {*this, false});
  absl::InlinedVector<Tensor, 3> held;
  absl::InlinedVector<const void*, 3> pointers;
  for (size_t i = 0; i < operands.size(); ++i) {
    const Tensor& operand = held.emplace_back(kernel.takes_unaligned ? *operands[i] : operands[i]->aligned());
    pointers.push_back(operand.data() + task.operands[i].offset * size_of(operand.dtype()));
  }
  Tensor result(value.type());
  launch(kernel.launch, value->source, pointers, result.data(), pool_);
  return result;
}

Tensor ConstantStore::evaluate(Value value, std::span<const Tensor> inputs) {
  if (value->inputs.empty()) return compute(value, {}, inputs);
  struct Entry {
    Tensor tensor;
    int readers = 0;
  };
  const std::vector<Value> order = core::in_order({&value, 1}, core::Constants::kWhole);
  absl::flat_hash_map<size_t, Entry> entries;
  for (const Value node : order) {
    entries[node->id];
    for (const Value input : node->inputs) ++entries[input->id].readers;
  }
  for (const Value node : order) {
    absl::InlinedVector<const Tensor*, 3> operands;
    for (const Value input : node->inputs) operands.push_back(&entries[input->id].tensor);
    entries[node->id].tensor = compute(node, operands, inputs);
    for (const Value input : node->inputs) {
      if (Entry& entry = entries[input->id]; --entry.readers == 0) entry.tensor = {};
    }
  }
  return entries[value->id].tensor;
}

Storage ConstantStore::find_or_make(const Key& key, absl::FunctionRef<Storage()> make) {
  if (const auto found = entries_.find(key); found != entries_.end()) {
    if (Storage storage = found->second.lock()) return storage;
  }
  if (entries_.size() >= sweep_at_) {
    absl::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = std::max(sweep_at_, 2 * entries_.size());
  }
  Storage storage = make();
  entries_[key] = storage;
  return storage;
}

Storage ConstantStore::dense(Value constant, bool must_be_aligned) {
  return find_or_make({"dense", must_be_aligned, constant->fingerprint, {}}, [&] {
    const Tensor tensor = evaluate(constant);
    return (must_be_aligned ? tensor.aligned() : tensor).storage();
  });
}

Storage ConstantStore::row(Value constant, float fallback, int64_t columns) {
  return find_or_make({"row", columns, fingerprint_of(constant), {std::bit_cast<uint32_t>(fallback), 0}}, [&] {
    const Tensor given = constant ? evaluate(constant) : Tensor();
    if (constant && given.count() == columns) return given.aligned().storage();
    if (constant) std::memcpy(&fallback, given.data(), sizeof fallback);
    Storage storage = allocate(columns * size_of(DType::kFloat32));
    std::fill_n(reinterpret_cast<float*>(storage.get()), columns, fallback);
    return storage;
  });
}

Storage ConstantStore::packed(const Packing& packing, int64_t floats, Pack pack) {
  const Access& weights = packing.weights;
  return find_or_make({packing.method, packing.groups, weights.value->fingerprint, fingerprint_of(packing.scale)}, [&] {
    const Tensor source = evaluate(weights.base);
    Storage storage = allocate(floats * size_of(DType::kFloat32));
    pack(reinterpret_cast<const float*>(source.data()) + weights.offset, reinterpret_cast<float*>(storage.get()),
         pool_);
    if (const auto* parameter = weights.base.as<core::Parameter>()) {
      MappedFile::release_pages(weights_.find(parameter->name)->second.record);
    }
    return storage;
  });
}

}  // namespace pirogue::cpu
