// Package shipping prices a parcel. SPEC.md is the authority.
package shipping

// Amounts in cents.
const (
	BaseFee     = 490
	PerKilogram = 120
	FreeFrom    = 5000
)

// Cost is what an order pays for shipping.
func Cost(orderCents, grams int) int {
	if orderCents >= FreeFrom {
		return 0
	}
	return BaseFee + PerKilogram*((grams+999)/1000)
}
