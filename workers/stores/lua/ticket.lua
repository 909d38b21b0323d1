local ticket = read_ticket(ARGV[3])
return ticket and {ARGV[3], ticket[1], ticket[2]}
