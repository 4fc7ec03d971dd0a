/** Takes cells or a file pasted anywhere but into a box. */

import { emit } from "../actions.js";
import { pastedCells } from "../data/file.js";

export function listenForPastes() {
  document.addEventListener("paste", (event) => {
    const inBox = document.activeElement?.matches("[type=text], [type=password], textarea");
    const pasted = inBox ? null : pastedFile(event.clipboardData);
    if (!pasted) return;
    event.preventDefault();
    emit(document.body, "file-open", pasted);
  });
}

/**
 * A spreadsheet also offers a picture of its cells, and a file manager the file's name, so text
 * goes first only if it has several lines.
 * @param {DataTransfer | null} clipboard
 */
function pastedFile(clipboard) {
  const [text, file] = [clipboard?.getData("text/plain") ?? "", clipboard?.files[0]];
  return text.trim().includes("\n") ? pastedCells(text) : file;
}
