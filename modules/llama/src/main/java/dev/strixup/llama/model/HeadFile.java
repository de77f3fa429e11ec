package dev.strixup.llama.model;

import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.serving.FolderListing;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A model that is a file on the head. The file name is used only to tell whether the file is part
 * of a split model.
 */
record HeadFile(String path) {
  /** The file of the same name in that folder. */
  HeadFile in(String folder) {
    return new HeadFile(folder.replaceFirst("/$", "") + "/" + fileName());
  }

  String folder() {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }

  String modelName() {
    return fileName().replaceFirst("(-\\d{5}-of-\\d{5})?\\.gguf$", "");
  }

  /**
   * Lists the model's current parts and projector. Their fingerprint serves as the commit, so the
   * commit changes when they do.
   */
  Model list(Node head, GgufFormat format) {
    FolderListing listing = FolderListing.shallow(head, folder());
    List<ModelFile> all = listing.files();
    List<ModelFile> parts =
        all.stream().filter(file -> anyPart(file.name()).equals(anyPart(fileName()))).toList();
    if (parts.isEmpty()) {
      throw absent(all, format.isDraft() ? "llama.draft" : "llama.model");
    }
    format.requireWhole(folder(), new Quantisation(modelName(), parts), all);
    List<ModelFile> files =
        Stream.concat(parts.stream(), format.projectorAmong(all).stream()).toList();
    return new Model(folder(), listing.fingerprint(files), files);
  }

  private String fileName() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private static String anyPart(String name) {
    return name.replaceFirst("-\\d{5}(-of-\\d{5}\\.gguf)$", "$1");
  }

  private StepFailure absent(List<ModelFile> present, String setting) {
    return new StepFailure(
        new Problem(
            "The head has no model at " + path,
            Quantisation.among(present).stream()
                .map(each -> "It has " + each.parts().get(0).name())
                .collect(Collectors.joining("\n")),
            "Correct " + setting + ", or put the file there for the SSH user to read."));
  }
}
