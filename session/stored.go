package session

// Stored is a conversation as it stands on disk.
type Stored struct {
	ID        string
	Directory string
	CreatedAt int64
	Exchanges []Exchange
}

// ReadStored reads a conversation. One that was never stored has no exchanges.
func ReadStored(dir, id string) (Stored, error) {
	var past history
	j, err := openJournal(dir, id, &past)
	if err != nil {
		return Stored{}, err
	}
	return Stored{j.header.ID, j.header.Directory, j.header.CreatedAt, past.exchanges}, nil
}
