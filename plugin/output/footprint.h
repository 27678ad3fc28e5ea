// The footprint of an output is everything that writing it would replace or remove. These functions compare it with
// what a run reads, with its other outputs, and with the files and layers of other datasets.
#pragma once

#include <QStringList>
#include <span>

#include "plugin/output/destination.h"

namespace indicarta {

/// Returns the files that form one dataset with `path` in the format of its extension, starting with `path` itself.
/// They include indexes and journals. They need not exist.
[[nodiscard]] QStringList list_dataset_files(const QString& path);

/// Returns whether a dataset in another format has the same name as `path`, so that QGIS uses one .qml file for both.
[[nodiscard]] bool has_homonymous_dataset(const QString& path);

/// Throws InputError if `destination` would replace one of `inputs`.
void validate_inputs_preserved(const Destination& destination, std::span<const DataSource> inputs);

/// Throws InputError if `destination` would replace the output `other`.
void validate_output_preserved(const Destination& destination, const Destination& other);

/// Throws InputError if the staged `destination` would replace a file or a layer of another dataset. Once the output
/// has been staged, this also covers files whose names only the format's driver knows.
void validate_other_datasets_preserved(const Destination& destination);

}  // namespace indicarta
