let isFreeing = false;

/** Ends pointer lock in a way that is not taken for the player's Escape. */
export function freeMouse(): void {
  if (!document.pointerLockElement) return;
  isFreeing = true;
  document.exitPointerLock();
}

/** Escape ends pointer lock, and most browsers then keep that key's event from the page. */
export function watchPointerLock(onEscape: () => void): void {
  document.addEventListener("pointerlockchange", () => {
    const isLocked = Boolean(document.pointerLockElement);
    document.body.classList.toggle("locked", isLocked);
    // The lock also ends when the player goes to another window.
    if (!isLocked && !isFreeing && document.hasFocus()) onEscape();
    isFreeing = false;
  });
}
