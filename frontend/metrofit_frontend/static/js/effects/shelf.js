/** The files that were opened last, in IndexedDB: a tab's own storage has no room for them. */

const NAME = "metrofit";
const STORE = "files";
const MOST_FILES = 5; // over all tabs, since one that closes cannot remove its own

/**
 * @param {File} file
 * @returns {Promise<number>} Its key, once it is stored.
 */
export async function shelve(file) {
  const key = Date.now();
  await transact("readwrite", (files) => {
    const earlier = files.getAllKeys();
    earlier.onsuccess = () => {
      for (const old of earlier.result.slice(0, 1 - MOST_FILES)) files.delete(old);
    };
    return files.add(file, key);
  });
  return key;
}

/** @type {(key: number) => Promise<File | undefined>} */
export function shelved(key) {
  return transact("readonly", (files) => files.get(key));
}

/**
 * @template Result
 * @param {IDBTransactionMode} mode
 * @param {(files: IDBObjectStore) => IDBRequest<Result>} ask
 * @returns {Promise<Result>}
 */
async function transact(mode, ask) {
  const database = await open();
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, mode);
    const request = ask(transaction.objectStore(STORE));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
    database.close(); // which waits for the transaction
  });
}

/** @returns {Promise<IDBDatabase>} */
function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
