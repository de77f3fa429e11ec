/** Tries a newer kernel for one boot, then keeps it or rolls back. */
package dev.strixup.kernel.upgrade;
